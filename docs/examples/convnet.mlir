// A small network as torch-mlir exports it: two convolutions with batch norm, a layer norm and a linear layer.
module {
  func.func @main(%arg0: tensor<1x3x8x8xf32>) -> tensor<1x8x8x2xf32> {
    %0 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_7> : tensor<4xf32>}> : () -> tensor<4xf32>
    %1 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_5> : tensor<4xf32>}> : () -> tensor<4xf32>
    %2 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_2> : tensor<4xf32>}> : () -> tensor<4xf32>
    %3 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32> : tensor<4xf32>}> : () -> tensor<4xf32>
    %4 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %5 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %6 = tosa.const_shape  {values = dense<[1, 4, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %7 = tosa.const_shape  {values = dense<[1, 64, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %8 = tosa.const_shape  {values = dense<[64, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<[1, 8, 8, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %10 = "tosa.const"() <{values = dense<"0x8BDABCBA6E96503DE29905BEC56ED33D293A6EBDE2A1ABBD543222BE9CF21ABD58288F3DDB0711BEFC443CBEC5A4233ECCCD97BDE48302BE2D3A22BDC461533D0379A2BD0E78133E56E479BBB69AE93B221DFEBCFC401C3E09D19B3D43D2A63CD7E88BBCDD7DEC3DF270323EA2D036BEFD12E6BD9A30CBBDEC1FF8BD6966293E2EADF83D619047BD1CDFAF3D6317E73D88A299BD1C07BF3D54CCAEBD87442A3E9AD3253CFC8AE3BBDB78FFBD6511CABD3613FC3D416FB5BD395D053DA8E9433E28AE09BE8F0038BE206D9C3D299138BE34650EBE15FBD43CCB21043EC6246E3D6AE69A3DBA11E8BDE15ED83D0448233EF4E3123DF6FCC6BCA57D2B3EE2C918BED7C7F03B94E22D3EF29508BEADA5363DD9E01C3DE89ACBBD8C83F43D215E2BBE3456B23D72393D3EE807913CB1819E3DAEDD17BE2093F6BDF077E9BD887090BDC0A837BE1F182F3ECD7C903DC5F3E2BDE0D7153E9451C73D7664393EEC9444BE76130D3EDEC9043E0C8B133D5D5F933D9FDAABBDFCCA04BDC90B43BEA06546BD34B801BD0CADFFBD3ABA3BBE566BB4BD86CCC43D7BB262BB7091973DB5FC243D8C6714BEFF72E9BDF5BA19BEAA0218BE"> : tensor<4x3x3x3xf32>}> : () -> tensor<4x3x3x3xf32>
    %11 = "tosa.const"() <{values = dense<9.99999974E-6> : tensor<1xf32>}> : () -> tensor<1xf32>
    %12 = "tosa.const"() <{values = dense<5.000000e-01> : tensor<1xf32>}> : () -> tensor<1xf32>
    %13 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_1> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
    %14 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_3> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
    %15 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_4> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
    %16 = "tosa.const"() <{values = dense<[[[[-0.304269552, 0.453685045, 0.342649937, -0.421641469]]], [[[-0.12444216, 0.0225613117, 0.072950542, 0.118587136]]], [[[0.196214139, 0.0299500823, -0.243964374, 0.236594498]]], [[[-0.47962445, -0.29635334, -0.125164926, -0.243556678]]]]> : tensor<4x1x1x4xf32>}> : () -> tensor<4x1x1x4xf32>
    %17 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_6> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
    %18 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_8> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
    %19 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_9> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
    %20 = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1x1x1xf64>}> : () -> tensor<1x1x1x1xf64>
    %21 = "tosa.const"() <{values = dense<2.500000e-01> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %22 = "tosa.const"() <{values = dense<9.99999974E-6> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %23 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_10> : tensor<1x1x1x4xf32>}> : () -> tensor<1x1x1x4xf32>
    %24 = "tosa.const"() <{values = dense_resource<torch_tensor_4_torch.float32_11> : tensor<1x1x1x4xf32>}> : () -> tensor<1x1x1x4xf32>
    %25 = "tosa.const"() <{values = dense<[[[0.0536524653, 0.240252674], [-0.104684353, 0.176579475], [0.35705632, -0.12023735], [0.139572263, -0.105152726]]]> : tensor<1x4x2xf32>}> : () -> tensor<1x4x2xf32>
    %26 = "tosa.const"() <{values = dense_resource<torch_tensor_2_torch.float32> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
    %27 = tosa.transpose %arg0 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x3x8x8xf32>) -> tensor<1x8x8x3xf32>
    %28 = tosa.conv2d %27, %10, %3, %4, %4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x8x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x4xf32>
    %29 = tosa.transpose %28 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x8x8x4xf32>) -> tensor<1x4x8x8xf32>
    %30 = tosa.add %11, %2 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
    %31 = tosa.pow %30, %12 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
    %32 = tosa.reciprocal %31 : (tensor<4xf32>) -> tensor<4xf32>
    %33 = tosa.sub %29, %13 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>) -> tensor<1x4x8x8xf32>
    %34 = tosa.reshape %32, %6 : (tensor<4xf32>, !tosa.shape<4>) -> tensor<1x4x1x1xf32>
    %35 = tosa.mul %33, %34, %5 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>, tensor<1xi8>) -> tensor<1x4x8x8xf32>
    %36 = tosa.mul %35, %14, %5 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>, tensor<1xi8>) -> tensor<1x4x8x8xf32>
    %37 = tosa.add %36, %15 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>) -> tensor<1x4x8x8xf32>
    %38 = tosa.clamp %37 {max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00 : f32} : (tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32>
    %39 = tosa.transpose %38 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x8x8xf32>) -> tensor<1x8x8x4xf32>
    %40 = tosa.conv2d %39, %16, %1, %4, %4 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x8x8x4xf32>, tensor<4x1x1x4xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x4xf32>
    %41 = tosa.transpose %40 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x8x8x4xf32>) -> tensor<1x4x8x8xf32>
    %42 = tosa.add %11, %0 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xf32>
    %43 = tosa.pow %42, %12 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
    %44 = tosa.reciprocal %43 : (tensor<4xf32>) -> tensor<4xf32>
    %45 = tosa.sub %41, %17 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>) -> tensor<1x4x8x8xf32>
    %46 = tosa.reshape %44, %6 : (tensor<4xf32>, !tosa.shape<4>) -> tensor<1x4x1x1xf32>
    %47 = tosa.mul %45, %46, %5 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>, tensor<1xi8>) -> tensor<1x4x8x8xf32>
    %48 = tosa.mul %47, %18, %5 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>, tensor<1xi8>) -> tensor<1x4x8x8xf32>
    %49 = tosa.add %48, %19 : (tensor<1x4x8x8xf32>, tensor<1x4x1x1xf32>) -> tensor<1x4x8x8xf32>
    %50 = tosa.clamp %49 {max_val = 3.40282347E+38 : f32, min_val = 0.000000e+00 : f32} : (tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32>
    %51 = tosa.transpose %50 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x8x8xf32>) -> tensor<1x8x8x4xf32>
    %52 = tosa.cast %51 : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf64>
    %53 = tosa.reduce_sum %52 {axis = 3 : i32} : (tensor<1x8x8x4xf64>) -> tensor<1x8x8x1xf64>
    %54 = tosa.mul %53, %20, %5 : (tensor<1x8x8x1xf64>, tensor<1x1x1x1xf64>, tensor<1xi8>) -> tensor<1x8x8x1xf64>
    %55 = tosa.sub %52, %54 : (tensor<1x8x8x4xf64>, tensor<1x8x8x1xf64>) -> tensor<1x8x8x4xf64>
    %56 = tosa.mul %55, %55, %5 : (tensor<1x8x8x4xf64>, tensor<1x8x8x4xf64>, tensor<1xi8>) -> tensor<1x8x8x4xf64>
    %57 = tosa.reduce_sum %56 {axis = 3 : i32} : (tensor<1x8x8x4xf64>) -> tensor<1x8x8x1xf64>
    %58 = tosa.mul %57, %20, %5 : (tensor<1x8x8x1xf64>, tensor<1x1x1x1xf64>, tensor<1xi8>) -> tensor<1x8x8x1xf64>
    %59 = tosa.cast %58 : (tensor<1x8x8x1xf64>) -> tensor<1x8x8x1xf32>
    %60 = tosa.reduce_sum %51 {axis = 3 : i32} : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x1xf32>
    %61 = tosa.mul %60, %21, %5 : (tensor<1x8x8x1xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x8x8x1xf32>
    %62 = tosa.add %59, %22 : (tensor<1x8x8x1xf32>, tensor<1x1x1x1xf32>) -> tensor<1x8x8x1xf32>
    %63 = tosa.rsqrt %62 : (tensor<1x8x8x1xf32>) -> tensor<1x8x8x1xf32>
    %64 = tosa.sub %51, %61 : (tensor<1x8x8x4xf32>, tensor<1x8x8x1xf32>) -> tensor<1x8x8x4xf32>
    %65 = tosa.mul %64, %63, %5 : (tensor<1x8x8x4xf32>, tensor<1x8x8x1xf32>, tensor<1xi8>) -> tensor<1x8x8x4xf32>
    %66 = tosa.mul %65, %23, %5 : (tensor<1x8x8x4xf32>, tensor<1x1x1x4xf32>, tensor<1xi8>) -> tensor<1x8x8x4xf32>
    %67 = tosa.add %66, %24 : (tensor<1x8x8x4xf32>, tensor<1x1x1x4xf32>) -> tensor<1x8x8x4xf32>
    %68 = tosa.reshape %67, %7 : (tensor<1x8x8x4xf32>, !tosa.shape<3>) -> tensor<1x64x4xf32>
    %69 = tosa.matmul %68, %25, %4, %4 : (tensor<1x64x4xf32>, tensor<1x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x64x2xf32>
    %70 = tosa.reshape %69, %8 : (tensor<1x64x2xf32>, !tosa.shape<2>) -> tensor<64x2xf32>
    %71 = tosa.add %70, %26 : (tensor<64x2xf32>, tensor<1x2xf32>) -> tensor<64x2xf32>
    %72 = tosa.reshape %71, %9 : (tensor<64x2xf32>, !tosa.shape<4>) -> tensor<1x8x8x2xf32>
    return %72 : tensor<1x8x8x2xf32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      torch_tensor_4_torch.float32_7: "0x040000005CFA903FD23DA13F7BC7683FC229C43F",
      torch_tensor_4_torch.float32_5: "0x040000005C1D33BEBAD2D1BE00D2D9BDF8E2DA3D",
      torch_tensor_4_torch.float32_2: "0x0400000086EFFA3F22F7DC3FCA24FB3FA00E993F",
      torch_tensor_4_torch.float32: "0x0400000015BC2DBC1BB6EC3C4F69A1BD5EDFE93D",
      torch_tensor_4_torch.float32_1: "0x040000004EF5C8BFCEA19D3F4B83B23FAFE6953F",
      torch_tensor_4_torch.float32_3: "0x04000000B485133F28FA643FED5DE13FB0609F3F",
      torch_tensor_4_torch.float32_4: "0x04000000DC98443F52EF693D5955653E884D0D3F",
      torch_tensor_4_torch.float32_6: "0x040000001B2C14BFF92D913C7DFD063EB887823F",
      torch_tensor_4_torch.float32_8: "0x040000005430133F6F85993F9D6CF43F4BAF713F",
      torch_tensor_4_torch.float32_9: "0x04000000211B42BFDCC124BF3E6A25BF2DE922BE",
      torch_tensor_4_torch.float32_10: "0x040000000000803F0000803F0000803F0000803F",
      torch_tensor_4_torch.float32_11: "0x0400000000000000000000000000000000000000",
      torch_tensor_2_torch.float32: "0x0400000000F7D2BE4CB68A3E"
    }
  }
#-}
