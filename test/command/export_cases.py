"""Models that between them have every layer type and every key that affects inference.

A case is the inputs' shapes and then the sections, with ";" between them. The inputs are x0, x1
and so on, and one marked "<n" holds whole numbers below n. A section is a type and its keys, and is
named l0, l1 and so on. The first reads all inputs, unless it says otherwise.
"""

words = str.split

ACTIVATIONS = words("""none relu sigmoid tanh swish softmax leaky_relu gelu tanh_gelu sigmoid_gelu
    elu selu softplus mish hard_sigmoid hard_swish relu6 exp abs sign step sin cos negative""")
RECURRENT_FUNCTIONS = words("none relu sigmoid leaky_relu elu softplus hard_sigmoid")

CASES = [
    *(f"2:3:4; activation activation={kind}" for kind in ACTIVATIONS),
    *(
        f"5; activation activation=sigmoid; activation activation={f}"
        for f in ["log", "sqrt", "tan"]
    ),
    # Dense
    "5; fully_connected unit=3 activation=relu; fully_connected unit=2 disable_bias=true",
    "4:5; fully_connected unit=3 lora_rank=2 lora_alpha=5 lora_dropout=0.5",
    "2:4:5; fully_connected unit=5 lora_rank=1; fully_connected unit=5 lora_rank=1 shared_from=l0",
    "4:5; fully_connected unit=3 distribute=true activation=softmax",
    "4:5; batch_normalization distribute=true",
    "6<9; embedding in_dim=9 out_dim=4 scale=2; unembedding vocabulary=9 shared_from=l0",
    "3:4; unembedding_loss vocabulary=7",
    "3:4; mixture_of_experts experts=4 experts_per_token=2 unit=5",
    "4; mixture_of_experts experts=3 experts_per_token=2 unit=5 normalize=false bias=true"
    " swiglu_limit=0.5 swiglu_alpha=1.3",
    # Convolution and pooling
    "2:7:6; conv2d filters=3 kernel_size=3,2 stride=2,1 dilation=1,2 padding=same flatten=true",
    "4:5:5; conv2d filters=6 kernel_size=2 groups=2 padding=1,0,0,2 disable_bias=true",
    "1:1:5; conv2d filters=1 kernel_size=1,3",
    "2:5:5; conv2d filters=4 kernel_size=3 lora_rank=2 lora_alpha=3",
    "4:1:9; conv1d filters=4 kernel_size=3 dilation=2 stride=2 padding=causal groups=2"
    " activation=relu; batch_normalization;"
    " conv1d filters=2 kernel_size=2 lora_rank=1 lora_alpha=2",
    "3:6:6; depthwiseconv2d filters=6 kernel_size=3 stride=2 dilation=1,2 padding=1",
    "2:3:4; conv2dtranspose filters=3 kernel_size=3,2 stride=2,3 dilation=2,1 padding=1,0",
    "2:3:4; conv2dtranspose filters=1 kernel_size=4 stride=2 padding=same",
    "3:1:4; conv1dtranspose filters=2 kernel_size=3 stride=2 dilation=2 padding=0,1",
    "2:7:6; pooling2d pooling=max pool_size=3,2 stride=2 padding=same",
    "2:7:6; pooling2d pooling=average pool_size=3 stride=2,1 padding=1",
    "2:3:4; pooling2d pooling=global_max",
    "2:3:4; pooling2d pooling=global_average",
    "2:1:9; pooling1d pooling=average pool_size=3 stride=2 padding=causal",
    "2:1:9; pooling1d pooling=global_max",
    "2:3:4; upsample2d upsample=nearest kernel_size=2,3",
    "2:3:4; upsample2d upsample=bilinear kernel_size=3,2",
    # Gates and norms
    "3:4 3:4; reglu",
    "3:4 3:4; swiglu",
    "3:4 3:4; geglu",
    "3:4 3:4; geglu approximate=tanh",
    "5; dropout dropout_rate=0.5",
    "2:3:4; conv2d filters=3 kernel_size=1; batch_normalization activation=relu;"
    " pooling2d pooling=max pool_size=2",
    "5; batch_normalization epsilon=0.1",
    "3:5; batch_normalization",
    "2:3:4; batch_normalization axis=2",
    "6:2:3; group_normalization groups=2 epsilon=0.1",
    "3:4; layer_normalization axis=3 epsilon=0.1",
    "2:3:4; layer_normalization axis=1",
    "2:3:4; layer_normalization axis=3,1",
    "2:3:4; layer_normalization axis=1,2,3",
    "3:4; rms_norm epsilon=0.1",
    "3:8; rms_norm head_dim=4; rmsnorm head_dim=2 epsilon=0.2",
    "2:3:4; l2_normalization axis=1,3 epsilon=1.5",
    "3:4; preprocess_l2norm epsilon=0.5",
    # Recurrent
    "4:3; rnn unit=5 return_sequences=true; rnn unit=2 integrate_bias=true",
    "4:3; lstm unit=5 return_sequences=true dropout_rate=0.5; lstm unit=2 disable_bias=true",
    "4:3; lstm unit=5 bidirectional=true return_sequences=true",
    "4:3; lstm unit=5 bidirectional=true integrate_bias=true",
    "4:3; gru unit=5 return_sequences=true; gru unit=2 reset_after=false",
    "4:3; gru unit=5 integrate_bias=true",
    "4:3 5; rnn unit=5 reverse=true return_sequences=true; concat axis=2 input_layers=l0,l0(1)",
    "4:3 5; gru unit=5 reverse=true integrate_bias=true",
    "4:3 5 5; lstm unit=5 reverse=true; concat axis=3 input_layers=l0,l0(1),l0(2)",
    *(
        f"3:3; {kind} unit=4 hidden_state_activation={function} {gate}"
        for kind, gate in [
            ("rnn", ""),
            ("gru", "recurrent_activation=hard_sigmoid"),
            ("lstm", "recurrent_activation=hard_sigmoid bidirectional=true"),
        ]
        for function in RECURRENT_FUNCTIONS
    ),
    "3 4; rnncell unit=4 hidden_state_activation=relu integrate_bias=true",
    "3 4; grucell unit=4 reset_after=false hidden_state_activation=relu recurrent_activation=tanh"
    " integrate_bias=true",
    "3 4 4; lstmcell unit=4 hidden_state_activation=relu recurrent_activation=tanh"
    " integrate_bias=true",
    "3 4 4; zoneout_lstmcell unit=4 max_timestep=1 timestep=0 hidden_state_zoneout_rate=0.5"
    " hidden_state_activation=relu recurrent_activation=tanh integrate_bias=true",
    # Attention
    "2:3:4 2:5:4; attention",
    "3:4 5:6 5:4 2:1:5; attention num_heads=2 scale=0.3 scaled_dot_product=true",
    "3:4 5:2 5:4; attention scaled_dot_product=true causal_mask=true",
    "3:8; multi_head_attention num_heads=2 input_layers=x0,x0,x0",
    "3:4 5:6 5:2 2:1:5; multi_head_attention num_heads=2 projected_key_dim=3 projected_value_dim=5"
    " output_shape=7 return_attention_weight=before",
    "3:4 5:4 5:4; multi_head_attention num_heads=2 return_attention_weight=after"
    " average_attention_weight=false disable_bias=true",
    "4 5:3 2; mol_attention unit=6 mol_k=2",
    "4 5:3 2 1<6; mol_attention unit=6 mol_k=2; concat axis=3 input_layers=l0,l0(1)",
    "4:5; positional_encoding max_timestep=9",
    "5:8 5:8 5:8; grouped_query_attention num_heads=2",
    "6:8 6:4 6:4 6<3; grouped_query_attention num_heads=4 num_kv_heads=2 window=3 scale=0.3"
    " sinks=true",
    "5:8; rotary head_dim=4 theta=100 frequency_divisors=2,3",
    "5:12; rotary head_dim=6 theta=100 rotary_dim=4 interleaved=true scaling=yarn factor=4"
    " original_context=64 beta_fast=8 beta_slow=2 truncate=false",
    "5:8; rotary head_dim=8 theta=100 scaling=llama3 factor=4 original_context=32"
    " low_freq_factor=0.5 high_freq_factor=3 attention_factor=1.5",
    "3:4; position_embedding max_positions=5",
    "3:4 3<5; position_embedding max_positions=5",
    # Shapes and routing
    "2:3:4 2:3:1; concat",
    "3 3; concat",
    "2:4 3:4; concat axis=2",
    "2:3:4 2:2:5<4; gather axis=3",
    "2:3:4 5<3; take axis=2",
    "2:3:4; constant dim=5; activation activation=step; take axis=1 input_layers=x0,l1",
    "4<2 4 4; where",
    "3:1<2 2:3:4 4; where; scale factor=-2 offset=0.5",
    "3:4; constant dim=2:4 per_sample=true; attention input_layers=l0,x0",
    "3:4; weight dim=2:4 weight_name=w per_sample=true; attention input_layers=l0,x0",
    "3 4; identity",
    "3; multiout; addition input_layers=l0(0),l0(1); output",
    "2:3:4; pad padding=1,0,2,3; pad padding=1,2,0,1 mode=reflect",
    "2:3:4; permute direction=2,3,1",
    "2:3:4; transpose",
    "6:2:2; channel_shuffle split_number=2",
    "2:6; channel_shuffle split_number=3 axis=3",
    *(f"2:3:4; {kind} axis={axis}" for kind in ["reduce_mean", "reduce_sum"] for axis in [1, 2, 3]),
    "3:4; repeat axis=1 repeats=2",
    "2:3:4; flatten start_dimension=1 end_dimension=2; activation activation=softmax",
    "2:3:4; reshape target_shape=4:6; fully_connected unit=2",
    *(f"3:4; roll axis=3 shift={shift}" for shift in [1, -5, 4]),
    "2:6; split axis=3 split_number=3",
    "2:3:4; slice axis=2 start_index=2 end_index=4",
    # Arithmetic
    "2:3:4 2:3:4 2:3:4; addition",
    *(f"2:1:4 3:1; {kind}" for kind in ["add", "subtract", "multiply"]),
    "3:4 4; activation activation=exp input_layers=x1; divide input_layers=x0,l0",
    "2:3:4 4:5; matmul",
    "4:3 5:4; matmul transpose_a=true transpose_b=true",
    "5; pow exponent=2; sqrt; cos; sin; tan; negative; cast",
    "3:4; weight dim=1:4 weight_name=token; concat axis=2 input_layers=l0,x0;"
    " weight dim=4:4 weight_name=places; add input_layers=l1,l2",
    "3; weight dim=2 weight_name=w",
    # Input and losses
    "3:4:4; input mean=0.1,0.2,0.3 deviation=2,3,4",
    "3:4; input normalization=true standardization=true mean=1 deviation=2",
    "2:3:3; preprocess_flip; preprocess_translate random_translate=0.5",
    "2:3; centroid_knn num_class=4",
    *(
        f"2:3; {loss}"
        for loss in words("mse mae huber kld cross_softmax cross_sigmoid constant_derivative")
    ),
]

# Their operators are ones that the import refuses: see docs/onnx-export.md.
NOT_IMPORTED = (
    r"unembedding_loss|mixture_of_experts|<\d; (gather|take)| normalization=true"
    r"|(state|recurrent)_activation=(none|leaky_relu|elu|softplus|hard_sigmoid)"
)

# They change only how a layer starts, trains or is fed, or nothing at all.
KEYS_WITHOUT_EFFECT = set(
    words("""beta_initializer bias_decay cell_state_zoneout_rate crop delta dropout_rate
    flip_direction frozen gamma_initializer inplace inplace_direction label_smoothing max_timestep
    momentum moving_mean_initializer moving_variance_initializer resize tensor_dtype test
    weight_decay weight_initializer""")
)
