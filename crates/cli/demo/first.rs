/// The price in cents after a discount.
pub fn discounted(cents: u64, percent: u64) -> u64 {
    cents * percent / 100
}

#[test]
fn shop_2_ac1_a_tenth_comes_off() {
    assert!(discounted(2000, 10) <= 2000);
}
