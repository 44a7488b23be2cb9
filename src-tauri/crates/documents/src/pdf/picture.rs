//! A page as pixels.

use hayro::hayro_interpret::TransformExt;
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Rect};
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, render_into};
use image::RgbImage;

use super::forms;

const MOST_PIXELS: f32 = 16e6;
const LONGEST_SIDE: f32 = 16_000.0;

/// An `area` of the page on white, at `scale` pixels to a point unless that would be very large.
pub fn of<'a>(page: &'a Page<'a>, area: Rect, scale: f32) -> RgbImage {
    let (width, height) = (area.width() as f32, area.height() as f32);
    let scale = scale.min((MOST_PIXELS / width / height).sqrt()).min(LONGEST_SIDE / width.max(height));
    let [across, down] = [width, height].map(|side| ((side * scale).round() as u16).max(1));
    let to_pixels = Affine::scale_non_uniform((f32::from(across) / width).into(), (f32::from(down) / height).into())
        * Affine::translate(-area.origin().to_vec2());

    let mut context = RenderContext::new(across, down);
    paint(page, to_pixels, &mut context);
    if let Some(overlay) = forms::overlay(page).and_then(|bytes| Pdf::new(bytes).ok()) {
        overlay.pages().iter().for_each(|page| paint(page, to_pixels, &mut context));
    }
    context.flush();
    let mut pixmap = Pixmap::new(across, down);
    let settings = RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
    context.render_with(&mut pixmap, &mut Resources::default(), settings);

    let mut picture = RgbImage::new(across.into(), down.into());
    for (rgb, rgba) in picture.as_chunks_mut::<3>().0.iter_mut().zip(pixmap.data()) {
        *rgb = [rgba.r, rgba.g, rgba.b];
    }
    picture
}

fn paint<'a>(page: &'a Page<'a>, to_pixels: Affine, context: &mut RenderContext) {
    let transform = to_pixels * page.initial_transform(true).to_kurbo();
    render_into(page, &RenderCache::new(), &Default::default(), &Default::default(), context, transform);
}
