"""Narrowing: i64 to i32, f64 to f32 and f32 to f16. One mechanism retypes ops, and policies say which."""
