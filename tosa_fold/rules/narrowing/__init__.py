"""Narrowing: i64 to i32 and f64 to f32. One mechanism retypes ops, and policies say which."""
