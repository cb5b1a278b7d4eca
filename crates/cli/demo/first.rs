/// Prices in cents.
pub struct Cart(pub Vec<u64>);

impl Cart {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn discounted(&self, percent: u64) -> Option<u64> {
        Some(self.total() * 100_u64.saturating_sub(percent) / 100)
    }
}

#[test]
fn a_total_adds_up() {
    assert_eq!(Cart(vec![1500, 500]).total(), 2000);
}

#[test]
fn shop_2_ac1_a_tenth_comes_off() {
    assert_eq!(Cart(vec![2000]).discounted(10), Some(1800));
}

// SHOP-2 AC2
#[test]
fn half_a_cent_is_dropped() {
    assert_eq!(Cart(vec![15]).discounted(50), Some(7));
}
