//! Which documents have the same layout.

use readback_types::lesson::Fingerprint;

/// The least cosine between the marks of two documents of one layout, and of two mails from one address.
const SAME_LAYOUT: f32 = 0.55;
const SAME_SENDER: f32 = 0.3;
/// Marks are hashes already, so the index only deals them out.
const BUCKETS: usize = 1024;

/// `None` unless they are of one layout. Mail from two domains never is.
fn likeness(shared: usize, one: &Fingerprint, other: &Fingerprint) -> Option<f32> {
    let are_mails = one.domain != 0 && other.domain != 0;
    let least = if are_mails && one.sender == other.sender { SAME_SENDER } else { SAME_LAYOUT };
    let cosine = shared as f32 / ((one.marks.len() * other.marks.len()) as f32).sqrt();
    (cosine >= least && (!are_mails || one.domain == other.domain)).then_some(cosine)
}

pub fn is_same_layout(one: &Fingerprint, other: &Fingerprint) -> bool {
    let shared = one.marks.iter().filter(|mark| other.marks.binary_search(mark).is_ok()).count();
    likeness(shared, one, other).is_some()
}

/// Fingerprints by their marks, so that a document is compared only with those that share one.
#[derive(Default)]
pub struct Layouts {
    known: Vec<Fingerprint>,
    /// Each mark with the index of a fingerprint that has it.
    buckets: Vec<Vec<(u32, u32)>>,
}

impl FromIterator<Fingerprint> for Layouts {
    fn from_iter<T: IntoIterator<Item = Fingerprint>>(fingerprints: T) -> Self {
        let mut layouts = Self::default();
        fingerprints.into_iter().for_each(|fingerprint| layouts.add(fingerprint));
        layouts
    }
}

impl Layouts {
    fn add(&mut self, fingerprint: Fingerprint) {
        self.buckets.resize_with(BUCKETS, Vec::new);
        for &mark in &fingerprint.marks {
            self.buckets[mark as usize % BUCKETS].push((mark, self.known.len() as u32));
        }
        self.known.push(fingerprint);
    }

    /// The index of each one of this layout, with its likeness from 0 to 1.
    pub fn alike(&self, fingerprint: &Fingerprint) -> Vec<(usize, f32)> {
        let mut shared = vec![0u16; self.known.len()];
        for &mark in &fingerprint.marks {
            for &(own, index) in self.buckets.get(mark as usize % BUCKETS).into_iter().flatten() {
                shared[index as usize] += u16::from(own == mark);
            }
        }
        let sharing = shared.into_iter().enumerate().filter(|(_, count)| *count > 0);
        sharing.filter_map(|(at, count)| Some((at, likeness(count.into(), fingerprint, &self.known[at])?))).collect()
    }

    /// The index of its layout, and whether it is the first of that.
    pub fn sort(&mut self, fingerprint: &Fingerprint) -> (usize, bool) {
        let nearest = self.alike(fingerprint).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        if nearest.is_none() {
            self.add(fingerprint.clone());
        }
        nearest.map_or_else(|| (self.known.len() - 1, true), |(index, _)| (index, false))
    }
}
