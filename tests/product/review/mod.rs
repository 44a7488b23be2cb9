//! `review` and `export`, on fields that a stand-in reader read.

mod durability;
pub(crate) mod exports;
mod flow_back;
mod lasting;
mod queue;
mod tables;

use readback_testkit::Orders;
use serde_json::{Value, json};

/// The orders, read once, and the lines that `extract` gave for them.
fn read_orders() -> (Orders, Vec<Value>) {
    let orders = Orders::new(json!({}));
    let lines = orders.extract("orders");
    assert_eq!(lines.len(), 4);
    (orders, lines)
}

fn id<'a>(line: &'a Value, field: &str) -> &'a str {
    line["fields"][field]["id"].as_str().unwrap()
}

/// Runs a `review` command that must succeed, and gives the field as it then stands.
#[track_caller]
fn review(orders: &Orders, arguments: &[&str]) -> Value {
    orders.home.run(&[&["review", "--json"], arguments].concat()).ok().json()
}
