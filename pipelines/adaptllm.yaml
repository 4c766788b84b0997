# AdaptLLM: turn raw text into reading comprehension, and blend it with general instructions.
# Replace the sample with your own files.
output: out/adaptllm

stages:
  tasks:
    run: mine-tasks
    input: sample/corpus.jsonl
    domain: biomedicine

  mixed:
    run: mix
    input: [tasks, sample/instructions.jsonl]
    ratio: "1:1"

  # To adapt a model, install the train extra and add:
  # adapted:
  #   run: train
  #   input: mixed
  #   model: HuggingFaceTB/SmolLM2-135M-Instruct
