//! Scripts that run from right to left.

fn is_leftward_letter(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}') && letter.is_alphabetic()
}

/// The character that tells which way a word runs. Punctuation alone has none.
pub fn initial(word: &str) -> Option<char> {
    word.chars().find(|c| c.is_alphanumeric())
}

/// Whether most of the letters are in such a script.
pub fn is_leftward(initials: impl Iterator<Item = char>) -> bool {
    initials.filter(|c| c.is_alphabetic()).map(|letter| if is_leftward_letter(letter) { 1 } else { -1 }).sum::<i64>()
        > 0
}

/// Reorders letters or words that are listed from the left. Figures and Latin among Hebrew or Arabic keep their order.
pub fn in_reading_order<T>(items: &mut [T], initial: impl Fn(&T) -> Option<char>) {
    if !items.iter().filter_map(&initial).any(is_leftward_letter) {
        return;
    }
    let is_leftward = is_leftward(items.iter().filter_map(&initial));
    if is_leftward {
        items.reverse();
    }
    let runs_leftward = |item: &T| initial(item).filter(|c| c.is_alphanumeric()).map(is_leftward_letter);
    for stretch in items.split_mut(|item| runs_leftward(item) == Some(is_leftward)) {
        let has_direction = |item: &T| runs_leftward(item).is_some();
        if let Some((first, last)) = stretch.iter().position(has_direction).zip(stretch.iter().rposition(has_direction))
        {
            stretch[first..=last].reverse();
        }
    }
}
