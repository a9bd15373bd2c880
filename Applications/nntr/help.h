#pragma once

// What `--help` says below the options.
namespace command::help {

constexpr const char *overview = R"(A first run:
  nntr inspect model.ini
  nntr train model.ini --train train.csv --out model.gguf
  nntr eval model.gguf --data test.csv
  nntr predict model.gguf --data new.csv
  nntr chat llm.gguf

"nntr COMMAND --help" explains a command. Results go to stdout, progress and warnings to
stderr. The exit status is 0 for success, 1 for bad input or a failure, and 2 for bad usage.
NNTR_BACKEND in the environment chooses the kernels, such as "fallback" or "avx2".)";

constexpr const char *data = R"(DATA is a CSV file, a .dat file or a folder of images per class,
or the inputs' files and then the labels' files, as IDX or .npy.

)";

constexpr const char *train = R"(Examples:
  nntr train model.ini --train train.csv --valid valid.csv --out model.gguf --report run.html
  nntr train model.ini --train x.npy y.npy --epochs 5 --set model.batch_size=128
  nntr train model.ini --train photos/ --epochs 20 --out model.gguf --resume

Ctrl-C finishes the step, saves and stops. --resume goes on from there, and ends with the
weights of an unbroken run.)";

constexpr const char *eval = R"(Examples:
  nntr eval model.gguf --data test.csv --confusion
  nntr eval model.ini --weights model.bin --data test.dat --json)";

constexpr const char *predict = R"(Examples:
  nntr predict model.gguf --data new.csv
  nntr predict model.gguf --data x.npy --out y.npy

A classifier's line holds the class and its probability; any other model's, the output's
values. Tabs separate several outputs. The data needs no labels.)";

constexpr const char *inspect = R"(Examples:
  nntr inspect model.ini --set model.batch_size=256
  nntr inspect model.gguf --ini > model.ini
  nntr inspect model.ini --dot | dot -Tsvg > model.svg)";

constexpr const char *convert = R"(Examples:
  nntr convert model.ini model.gguf --weights model.bin
  nntr convert model.gguf model-q4.gguf --type q4_0
  nntr convert model.gguf model.safetensors
  nntr convert model.gguf model.onnx
  nntr convert checkpoint.gguf small.gguf --weights-only)";

constexpr const char *bench = R"(Examples:
  nntr bench model.ini --threads 2
  nntr bench model.gguf --infer --set model.batch_size=1
  nntr bench model.ini --profile trace.json
  nntr bench llm.gguf --prompt-tokens 512 --new-tokens 128)";

constexpr const char *generate = R"(Examples:
  nntr generate llm.gguf --prompt "Once upon a time" --max-tokens 100
  nntr generate llm-folder/ --type q4_0 --chat --prompt "What is a tensor?"
  nntr generate llm.gguf --file story.txt --temperature 0.8 --seed 1 --memory-limit 512M)";

constexpr const char *chat = R"(Examples:
  nntr chat llm.gguf
  nntr chat llm-folder/ --system "Answer in French." --cache french.cache

Each line of the input is a question. Ctrl-C stops an answer, and /clear starts afresh.)";

constexpr const char *perplexity = R"(Examples:
  nntr perplexity llm.gguf --file book.txt --context 512

The text is cut into windows of --context tokens (default: 512), and the second half of each
is scored, as llama.cpp does it.)";

constexpr const char *finetune = R"(Examples:
  nntr finetune llm.gguf --train chats.jsonl --out adapter.gguf
  nntr finetune llm.gguf --train book.txt --out peft-folder --steps 200 --memory-limit 300M
  nntr chat llm.gguf --adapter adapter.gguf

A line of JSON holds "text", or "prompt" and "completion", or "messages"; the last two are
trained on their answers alone. Ctrl-C saves and stops, and --resume goes on from there.)";

constexpr const char *tokenize = R"(Examples:
  nntr tokenize model.gguf --text "Hello, world"
  nntr tokenize tokenizer.json --file book.txt --json

A line holds a token's id and its text. No BOS is added.)";

} // namespace command::help
