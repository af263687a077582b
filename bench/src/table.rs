//! Markdown tables of costs.

pub fn header(cells: &[&str]) {
    println!("\n| {} |\n{}|", cells.join(" | "), "|---".repeat(cells.len()));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

pub fn milliseconds(seconds: f64) -> String {
    match seconds * 1e3 {
        short if short < 100.0 => format!("{short:.1} ms"),
        long => format!("{} ms", grouped(long.round() as u64)),
    }
}

pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}

pub fn ratio(value: f64, base: f64) -> String {
    format!("{:.1}", value / base)
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
