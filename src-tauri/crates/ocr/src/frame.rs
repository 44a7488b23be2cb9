//! A box that may lie at an angle.

use image::{Rgb, RgbImage, imageops};
use readback_types::Rect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub centre: [f32; 2],
    /// Of the direction of reading, in radians clockwise from the right.
    pub angle: f32,
    pub width: f32,
    pub height: f32,
}

impl Frame {
    pub fn around(picture: &RgbImage) -> Self {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        Self { centre: [width / 2.0, height / 2.0], angle: 0.0, width, height }
    }

    /// The point that lies so far from the centre, along the frame and down it.
    pub fn point(&self, along: f32, down: f32) -> [f32; 2] {
        let (sin, cos) = self.angle.sin_cos();
        [self.centre[0] + along * cos - down * sin, self.centre[1] + along * sin + down * cos]
    }

    /// A part of it, whose edges are given as shares of its width and height.
    pub fn part(&self, share: Rect) -> Self {
        let middle = |start: f32, end: f32| (start + end - 1.0) / 2.0;
        Self {
            centre: self
                .point(middle(share.left, share.right) * self.width, middle(share.top, share.bottom) * self.height),
            angle: self.angle,
            width: share.width() * self.width,
            height: share.height() * self.height,
        }
    }

    /// The same box, for text that is upright once the picture has had these clockwise quarter turns.
    pub fn turned(&self, turns: u8) -> Self {
        let (width, height) = if turns % 2 == 1 { (self.height, self.width) } else { (self.width, self.height) };
        Self { angle: self.angle - f32::from(turns) * std::f32::consts::FRAC_PI_2, width, height, ..*self }
    }

    pub fn bounds(&self) -> Rect {
        let (sin, cos) = (self.angle.sin().abs(), self.angle.cos().abs());
        centred(self.centre, self.width * cos + self.height * sin, self.width * sin + self.height * cos)
    }

    /// Its place once the picture is turned about `page`'s centre to lay `page` level.
    pub fn level(&self, page: &Self) -> Rect {
        let back = Self { angle: -page.angle, ..*page };
        centred(back.point(self.centre[0] - page.centre[0], self.centre[1] - page.centre[1]), self.width, self.height)
    }

    /// What it holds, laid level and at the size given. Beyond the picture, its edge goes on.
    pub fn cut(&self, picture: &RgbImage, width: u32, height: u32) -> RgbImage {
        // Several samples to a pixel where it shrinks, or thin strokes would fall between them.
        let samples = (self.height / height as f32).round().clamp(1.0, 4.0) as u32;
        let (across, down) = (self.width / (width * samples) as f32, self.height / (height * samples) as f32);
        let [left, top] = self.point((across - self.width) / 2.0, (down - self.height) / 2.0);
        let (sin, cos) = self.angle.sin_cos();
        let sample = |column: u32, row: u32| {
            let (along, down) = (column as f32 * across, row as f32 * down);
            let x = (left + along * cos - down * sin - 0.5).clamp(0.0, (picture.width() - 1) as f32);
            let y = (top + along * sin + down * cos - 0.5).clamp(0.0, (picture.height() - 1) as f32);
            imageops::interpolate_bilinear(picture, x, y).map_or([u8::MAX; 3], |pixel| pixel.0)
        };
        RgbImage::from_fn(width, height, |x, y| {
            let mut sums = [0; 3];
            for at in 0..samples * samples {
                let pixel = sample(x * samples + at % samples, y * samples + at / samples);
                sums = [0, 1, 2].map(|channel| sums[channel] + u32::from(pixel[channel]));
            }
            Rgb(sums.map(|sum| (sum / (samples * samples)) as u8))
        })
    }
}

fn centred([x, y]: [f32; 2], width: f32, height: f32) -> Rect {
    Rect { left: x - width / 2.0, top: y - height / 2.0, right: x + width / 2.0, bottom: y + height / 2.0 }
}

/// The value under which `share` of the weight lies. Each item is a value and its weight.
pub fn quantile(items: impl Iterator<Item = (f32, f32)>, share: f32) -> Option<f32> {
    let mut items = Vec::from_iter(items);
    items.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * items.iter().map(|item| item.1).sum::<f32>();
    let reached = items.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    reached.map(|item| item.0)
}
