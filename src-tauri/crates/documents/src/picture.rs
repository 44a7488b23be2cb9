//! Photos and scans, and the picture of any page.

use base64::prelude::{BASE64_STANDARD, Engine};
use readback_ocr::picture;
pub(crate) use readback_ocr::picture::is_picture;
use readback_types::{Document, ErrorCode, Image, Page, Result};

use crate::builder::Builder;
use crate::ocr::Ocr;
use crate::{File, Format, format, page, pdf, unreadable};

/// A page that cannot be read is a gap, unless none can.
pub(crate) fn read(file: &File, ocr: &Ocr) -> Result<Document> {
    let count = picture::page_count(&file.bytes).map_err(|cause| unreadable(&file.name, cause))?;
    let (mut builder, mut first_failure) = (Builder::default(), None);
    for index in 0..count {
        let name = if count == 1 { "the picture".into() } else { format!("page {}", index + 1) };
        match picture::page(&file.bytes, index).and_then(|picture| ocr.read(&picture)) {
            Ok(scan) => {
                let (width, height, turns) = (scan.width, scan.height, scan.turns);
                let page = Page { width, height, index, turns, ocr: Some(scan.engine), ..Page::default() };
                page::write(&mut builder, page, scan.words, &[]);
                scan.unread.into_iter().for_each(|cause| builder.gap(format!("part of {name}"), cause));
            }
            Err(error) => {
                // Any other fault is not this page's own, and would come again.
                let ends = error.code != ErrorCode::Unreadable && index + 1 < count;
                builder.gap(if ends { format!("pages {} to {count}", index + 1) } else { name }, &error.message);
                first_failure.get_or_insert(error);
                if ends {
                    break;
                }
            }
        }
    }
    if picture::is_cut_short(&file.bytes) {
        builder.gap("the end of the picture", "the file is cut short. Get it again.");
    }
    match first_failure {
        Some(error) if builder.layout.pages.is_empty() => Err(unreadable(&file.name, error.message)),
        _ => Ok(builder.finish()),
    }
}

/// The page as it is shown, `width` pixels wide. A photo is never enlarged.
pub(crate) fn of_page(file: &File, page: &Page, width: u32) -> Result<Image> {
    let file = &format::attachment(file, &page.attachment)?;
    let unturned_width = if page.turns % 2 == 1 { (width as f32 * page.height / page.width) as u32 } else { width };
    let picture = if Format::of(file) == Format::Pdf {
        pdf::render(file, page.index, unturned_width)?
    } else {
        let whole = picture::page(&file.bytes, page.index).map_err(|cause| unreadable(&file.name, cause))?;
        let height = u64::from(whole.height()) * u64::from(unturned_width) / u64::from(whole.width());
        if whole.width() > unturned_width { picture::resized(&whole, unturned_width, height as u32) } else { whole }
    };
    let jpeg = picture::jpeg(&picture::turned(&picture, page.turns)).map_err(|cause| unreadable(&file.name, cause))?;
    Ok(Image { data: BASE64_STANDARD.encode(jpeg), mime_type: "image/jpeg".into() })
}

#[cfg(test)]
mod tests {
    use image::RgbImage;

    use super::*;

    #[test]
    fn a_page_is_shown_upright_and_never_enlarged() {
        let dark_left = RgbImage::from_fn(80, 40, |x, _| [if x < 40 { 0 } else { 255 }; 3].into());
        let file = File::new("photo.jpg", picture::jpeg(&dark_left).unwrap()).unwrap();
        let page = Page { width: 40.0, height: 80.0, turns: 1, ..Page::default() };
        for (asked, width) in [(20, 20), (1400, 40)] {
            let bytes = BASE64_STANDARD.decode(of_page(&file, &page, asked).unwrap().data).unwrap();
            let shown = picture::page(&bytes, 0).unwrap();
            assert_eq!(shown.dimensions(), (width, 2 * width));
            assert!(shown[(width - 1, 0)][0] < 50 && shown[(0, 2 * width - 1)][0] > 200);
        }
    }
}
