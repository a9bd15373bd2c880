"""Small ONNX models with the operators and patterns that our own exports lack."""

import re
from collections.abc import Iterator

import onnx

# Each reads x of [N, 2, 4, 4], and gives y. `#1,2` stands for those integers, `$2,3` for floats of
# that shape, and `@0.5,2` for those floats.
BODIES = [
    *(f"y = {name}(x)" for name in ["Abs", "Celu", "Gelu", "HardSwish", "LogSoftmax", "Mish"]),
    *(f"y = {name}(x)" for name in ["Reciprocal", "Softsign", "GlobalMaxPool", "Dropout"]),
    *(f"y = {name}(x, $4)" for name in ["Max", "Min", "Mean", "Sum", "PRelu", "MatMul"]),
    *(f"y = Reduce{name}<keepdims=0>(x, #2,3)" for name in ["Mean", "Sum", "SumSquare", "Max"]),
    "y = Clip(x, @0, @6)",
    "y = Pow(x, @2)",
    "y = Conv<group=2, pads=[1,0,1,0], strides=[1,2], dilations=[1,1]>(x, $2,1,2,2, $2)",
    'y = Conv<auto_pad="SAME_LOWER">(x, $1,2,2,2)',
    "y = ConvTranspose<strides=[2,2], output_padding=[1,1], pads=[1,1,1,1]>(x, $2,1,3,3)",
    "y = AveragePool<kernel_shape=[2,2], pads=[1,1,1,1], count_include_pad=1>(x)",
    "y = MaxPool<kernel_shape=[3,3], strides=[2,2], ceil_mode=1>(x)",
    "y = InstanceNormalization(x, $2, $2)",
    "y = LayerNormalization<axis=-1>(x, $4, $4)",
    'y = Resize<mode="linear">(x, , @1,1,2,2)',
    'y = Pad<mode="reflect">(x, #0,0,1,1,0,0,1,1)',
    "y = Slice(x, #3, #0, #3, #-2)",
    "y = Gather<axis=2>(x, #0,-1)",
    "y = Tile(x, #1,1,2,1)",
    "a = SpaceToDepth<blocksize=2>(x); y = DepthToSpace<blocksize=2>(a)",
    "a, b = Split<axis=3>(x, #1,3); y = Concat<axis=3>(b, a)",
    "a = Unsqueeze(x, #2); b = Expand(a, #1,2,3,4,4); y = Reshape(b, #0,-1)",
    "a = Flatten(x); y = Gemm<transB=1, alpha=0.5>(a, $2,32, $2)",
    "s = Shape(x); n = Gather(s, #0); t = Concat<axis=0>(n, #-1); y = Reshape(x, t)",
    "s = Shape<start=2>(x); c = ConstantOfShape<value=float[1]{1}>(s); t = Trilu<upper=0>(c);"
    " m = Equal(t, @0); y = Where(m, @-1000, x)",
    "a = Squeeze(#0); b = Squeeze(#4); c = Squeeze(#1); r = Range(a, b, c); m = Mod(r, #3);"
    " u = CumSum(m, a); f = Cast<to=1>(u); y = Add(x, f)",
    "i = Unsqueeze(#1,0, #1); g = GatherND($2,4, i); s = ScatterND($2,4, i, g);"
    " e = GatherElements(s, i); r = ReduceProd(e); y = Mul(x, r)",
    "n = Size(#1,2); c = Greater(n, #1); y = If<then_branch = a () => (float p) { p = Relu(x) },"
    " else_branch = b () => (float q) { q = Neg(x) }>(c)",
    "k = Transpose<perm=[0,1,3,2]>(x); s = MatMul(x, k); t = Div(s, @2); m = Add(t, $4,4);"
    " p = Softmax<axis=-1>(m); y = MatMul(p, x)",
    "m = ReduceMean(x, #-1); d = Sub(x, m); q = Mul(d, d); v = ReduceMean(q, #-1);"
    " e = Add(v, @0.01); r = Sqrt(e); y = Div(d, r)",
    *(
        f"a = Reshape(x, #0,8,4); t = Transpose<perm=[1,0,2]>(a); o, h = {name}<hidden_size=2>"
        f"(t, $1,{2 * gates},4, $1,{2 * gates},2, $1,{4 * gates}); y = Squeeze(h, #0)"
        for name, gates in [("RNN", 1), ("GRU", 3), ("LSTM", 4)]
    ),
]


def model_of(body: str) -> onnx.ModelProto:
    constants: list[str] = []

    def declare(match: re.Match[str]) -> str:
        mark, numbers = match.groups()
        name, items = f"k{len(constants)}", numbers.split(",")
        shape = numbers if mark == "$" else len(items)
        if mark == "$":
            count = 1
            for size in items:
                count *= int(size)
            numbers = ",".join(str((i % 5 + 1) / 4) for i in range(count))
        constants.append(f"{'int64' if mark == '#' else 'float'}[{shape}] {name} = {{{numbers}}}")
        return name

    nodes = re.sub(r"([#$@])(-?[\d.]+(?:,-?[\d.]+)*)", declare, body).replace(";", "\n")
    return onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["" : 20]> g (float[N,2,4,4] x) => (float y)'
        f" <{', '.join(constants)}> {{ {nodes} }}"
    )


def onnx_models() -> Iterator[bytes]:
    yield from (model_of(body).SerializeToString() for body in BODIES)

    model = model_of("y = Mul(x, $4)")
    weight = model.graph.initializer[0]
    del weight.float_data[:]
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": "weights", "offset": "2", "length": "16"}.items():
        weight.external_data.add(key=key, value=value)
    yield model.SerializeToString() + b"\n==> weights +18 <==\n"
