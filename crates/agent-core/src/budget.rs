//! Sharing a limited length between texts.

/// Splits `total` between `wants`. A modest want is met in full, and the others share the rest
/// equally.
///
/// ```
/// assert_eq!(pitcrew_agent_core::budget::share(&[90, 10, 70], 100), [45, 10, 45]);
/// ```
pub fn share(wants: &[usize], mut total: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..wants.len()).collect();
    order.sort_by_key(|&index| wants[index]);
    let mut shares = vec![0; wants.len()];
    for (served, index) in order.into_iter().enumerate() {
        shares[index] = wants[index].min(total / (wants.len() - served));
        total -= shares[index];
    }
    shares
}

/// As many of the first lines of `text` as fit in `limit` characters.
///
/// ```
/// assert_eq!(pitcrew_agent_core::budget::first_lines("one\ntwo\nthree", 10), "one\ntwo\n");
/// ```
pub fn first_lines(text: &str, limit: usize) -> &str {
    match text.char_indices().nth(limit) {
        Some((end, _)) => text[..end].rfind('\n').map_or("", |last| &text[..=last]),
        None => text,
    }
}
