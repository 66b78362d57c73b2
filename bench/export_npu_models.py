"""Exports small quantized models with random weights as `.tosa`, as ExecuTorch hands them to Vela.

usage: python bench/export_npu_models.py FOLDER [NAME...]

Needs `executorch[ethos-u]`. A name that ends in 16 gets 16-bit activations.
"""

import sys
from pathlib import Path

import torch
from executorch.backends.arm.quantizer import (
    TOSAQuantizer,
    get_symmetric_a16w8_quantization_config,
    get_symmetric_quantization_config,
)
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from executorch.exir.lowered_backend_module import get_lowered_backend_modules
from torch import nn
from torch.nn import functional
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


class Apply(nn.Module):
    """A function of the input and of some layers."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


class Affine(nn.Module):
    def __init__(self, *shape):
        super().__init__()
        self.scale, self.shift = nn.Parameter(torch.rand(shape) + 0.5), nn.Parameter(torch.randn(shape) / 4)

    def forward(self, x):
        return x * self.scale + self.shift


def conv(inputs, outputs, kernel=3, stride=1, dilation=1, groups=1, activation=nn.ReLU):
    padding = dilation * (kernel // 2)
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, groups), activation())


def residual(*layers):
    return Apply(lambda x, body: x + body(x), nn.Sequential(*layers))


def joined(*branches):
    return Apply(lambda x, *layers: torch.cat([layer(x) for layer in layers], 1), *branches)


def classifier(channels, classes):
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, classes))


def tokens():
    return Apply(lambda x: x.flatten(2).transpose(1, 2))


def mlp(width, activation=nn.GELU):
    return nn.Sequential(nn.Linear(width, 2 * width), activation(), nn.Linear(2 * width, width))


def attention(width, heads):
    def attend(x, packed, output):
        q, k, v = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in packed(x).chunk(3, 2))
        weights = (q @ k.transpose(2, 3) * (width // heads) ** -0.5).softmax(3)
        return output((weights @ v).transpose(1, 2).flatten(2))

    return Apply(attend, nn.Linear(width, 3 * width), nn.Linear(width, width))


def focus():
    return Apply(lambda x: torch.cat([x[..., row::2, column::2] for column in (0, 1) for row in (0, 1)], 1))


def shuffle_unit(channels, groups):
    def unit(x, branch):
        kept, changed = x.chunk(2, 1)
        return torch.cat([kept, branch(changed)], 1).unflatten(1, (groups, -1)).transpose(1, 2).flatten(1, 2)

    half = channels // 2
    return Apply(unit, nn.Sequential(conv(half, half, 1), conv(half, half, groups=half), conv(half, half, 1)))


def causal(inputs, outputs, kernel, dilation):
    return nn.Sequential(
        Apply(lambda x: functional.pad(x, ((kernel - 1) * dilation, 0))),
        nn.Conv1d(inputs, outputs, kernel, dilation=dilation),
    )


def gate():
    def gated(x):
        signal, opening = x.chunk(2, 1)
        return signal.tanh() * opening.sigmoid()

    return Apply(gated)


def excite(channels):
    gain = [nn.AdaptiveAvgPool2d(1), conv(channels, 8, 1), conv(8, channels, 1, activation=nn.Sigmoid)]
    return Apply(lambda x, layer: x * layer(x), nn.Sequential(*gain))


def mobilenet_v2():
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]
    layers, inputs = [conv(3, 32, stride=2, activation=nn.ReLU6)], 32
    for expansion, outputs, repeats, first_stride in stages:
        for stride in [first_stride, *[1] * (repeats - 1)]:
            wide = inputs * expansion
            block = [conv(inputs, wide, 1, activation=nn.ReLU6)] if expansion > 1 else []
            block += [conv(wide, wide, 3, stride, groups=wide, activation=nn.ReLU6), nn.Conv2d(wide, outputs, 1)]
            layers += [residual(*block)] if (inputs, stride) == (outputs, 1) else block
            inputs = outputs
    return [*layers, conv(320, 1280, 1, activation=nn.ReLU6), classifier(1280, 1000)]


# Each model is the shape of its input, and a function that gives its layers.
MODELS = {
    "patches": ((1, 3, 64, 64), lambda: [
        nn.Conv2d(3, 48, 8, 8), tokens(), residual(nn.LayerNorm(48), attention(48, 3)), residual(mlp(48)),
    ]),
    "focus": ((1, 3, 64, 64), lambda: [
        focus(), conv(12, 16, activation=nn.SiLU), conv(16, 32, stride=2, activation=nn.SiLU), nn.Conv2d(32, 18, 1),
    ]),
    "espcn": ((1, 1, 32, 32), lambda: [
        conv(1, 32, 5, activation=nn.Tanh), conv(32, 16), nn.Conv2d(16, 9, 3, padding=1), nn.PixelShuffle(3),
    ]),
    "generator": ((1, 32, 4, 4), lambda: [
        nn.ConvTranspose2d(32, 32, 4, 2, 1), nn.ReLU(), nn.ConvTranspose2d(32, 16, 4, 2, 1), nn.ReLU(),
        nn.ConvTranspose2d(16, 3, 4, 2, 1), nn.Tanh(),
    ]),
    "wavenet": ((1, 1, 256), lambda: [
        causal(1, 16, 2, 1), *[residual(causal(16, 32, 2, 2**power), gate()) for power in range(1, 5)],
        nn.Conv1d(16, 8, 1),
    ]),
    "aspp": ((1, 3, 48, 48), lambda: [
        conv(3, 16, stride=2), joined(*[conv(16, 8, dilation=step) for step in (1, 3, 6)]), nn.Conv2d(24, 5, 1),
    ]),
    "resmlp": ((1, 3, 32, 32), lambda: [
        nn.Conv2d(3, 32, 4, 4), tokens(), residual(Affine(32), mlp(32)), residual(Affine(32), mlp(32)), Affine(32),
    ]),
    "denoiser16": ((1, 2, 32, 32), lambda: [
        conv(2, 16, stride=2), conv(16, 16, dilation=4), nn.ConvTranspose2d(16, 2, 3, 2, 1, 1),
    ]),
    "alexnet": ((1, 3, 67, 67), lambda: [
        nn.Conv2d(3, 24, 11, 4, 2), nn.ReLU(), nn.MaxPool2d(3, 2), conv(24, 32, 5), conv(32, 32), classifier(32, 40),
    ]),
    "overlap": ((1, 3, 48, 64), lambda: [
        nn.Conv2d(3, 32, 7, 4, 3), tokens(), nn.LayerNorm(32), residual(attention(32, 1)), residual(mlp(32, nn.ReLU)),
    ]),
    "unshuffle": ((1, 3, 48, 48), lambda: [
        nn.PixelUnshuffle(2), conv(12, 24), residual(conv(24, 24)), nn.Conv2d(24, 12, 3, padding=1), nn.PixelShuffle(2),
    ]),
    "edsr": ((1, 3, 24, 24), lambda: [
        conv(3, 16), residual(conv(16, 16), nn.Conv2d(16, 16, 3, padding=1)), nn.Conv2d(16, 48, 3, padding=1),
        nn.PixelShuffle(4),
    ]),
    "autoencoder": ((1, 1, 40, 40), lambda: [
        conv(1, 8, stride=2), conv(8, 24, stride=2), nn.ConvTranspose2d(24, 12, 2, 2), nn.ReLU(),
        nn.ConvTranspose2d(12, 1, 3, 2, 1, 1), nn.Sigmoid(),
    ]),
    "vocoder": ((1, 8, 32), lambda: [
        nn.Conv1d(8, 32, 7, padding=3), nn.ReLU(), Apply(lambda x: x.unsqueeze(2)),
        nn.ConvTranspose2d(32, 16, (1, 4), (1, 2), (0, 1)), nn.Flatten(2),
        *[residual(nn.ReLU(), nn.Conv1d(16, 16, 3, padding=step, dilation=step)) for step in (1, 3, 9)],
        nn.Conv1d(16, 1, 7, padding=3), nn.Tanh(),
    ]),
    "encoder": ((1, 24, 64), lambda: [
        *[layer for _ in range(2) for layer in (residual(attention(64, 4)), nn.LayerNorm(64), residual(mlp(64)))],
    ]),
    "shufflenet": ((1, 3, 64, 64), lambda: [
        conv(3, 24, stride=2), nn.MaxPool2d(3, 2, 1), shuffle_unit(24, 2), conv(24, 48, stride=2), shuffle_unit(48, 3),
    ]),
    "gestures": ((1, 6, 128), lambda: [
        causal(6, 24, 3, 1), nn.ReLU(), *[residual(causal(24, 24, 3, step), nn.ReLU()) for step in (2, 4, 8)],
    ]),
    "senet": ((1, 3, 64, 64), lambda: [
        conv(3, 16, stride=2, activation=nn.Hardswish), conv(16, 16, groups=16), excite(16), Affine(16, 1, 1),
        conv(16, 32, activation=nn.SiLU), nn.MaxPool2d(2), excite(32), classifier(32, 20), nn.Softmax(1),
    ]),
    "spotter16": ((1, 2, 400), lambda: [
        nn.Conv1d(2, 24, 10, 5), nn.ReLU(), nn.Conv1d(24, 24, 3, padding=4, dilation=4), nn.ReLU(),
        nn.Conv1d(24, 12, 3, 2),
    ]),
    "mobilenet_v2": ((1, 3, 224, 224), mobilenet_v2),
}  # fmt: skip


def export(name):
    torch.manual_seed(0)
    shape, layers = MODELS[name]
    model, example = nn.Sequential(*layers()).eval(), (torch.randn(shape),)
    for layer in model.modules():  # so that the signal does not fade in a deep model
        if isinstance(layer, nn.Conv1d | nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    spec = TosaCompileSpec("TOSA-1.0+INT+int16+int4")
    config = get_symmetric_a16w8_quantization_config if name.endswith("16") else get_symmetric_quantization_config
    quantizer = TOSAQuantizer(spec)
    quantizer.set_global(config())
    observed = prepare_pt2e(torch.export.export(model, example).module(check_guards=False), quantizer)
    observed(*example)
    lowered = to_edge_transform_and_lower(
        torch.export.export(convert_pt2e(observed), example),
        partitioner=[TOSAPartitioner(spec)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    )
    [graph] = get_lowered_backend_modules(lowered.exported_program().graph_module)
    return graph.processed_bytes


if __name__ == "__main__":
    folder = Path(sys.argv[1] if sys.argv[1:] and set(sys.argv[2:]) <= set(MODELS) else sys.exit(__doc__))
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or MODELS:
        (folder / f"{name}.tosa").write_bytes(export(name))
