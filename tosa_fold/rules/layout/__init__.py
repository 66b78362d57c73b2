"""Fewer transposes and reshapes: along chains of them, and over whole regions of the graph."""
