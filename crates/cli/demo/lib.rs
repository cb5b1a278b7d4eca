/// Prices in cents.
pub struct Cart(pub Vec<u64>);

impl Cart {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn discounted(&self, _percent: u64) -> Option<u64> {
        Some(self.total())
    }
}

#[test]
fn a_total_adds_up() {
    assert_eq!(Cart(vec![1500, 500]).total(), 2000);
}
