"""TOSA's own file format, `.tosa`: a flatbuffer with one graph, whose ops name the tensors that they read and write."""
