"""GRPO on a CPU, with a model so small that it must first be shown what a tool call looks like."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from soundstage.integrations.trl import dataset, environment_factory, reward

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HERE = Path(__file__).parent
TASK = HERE / "post_word.yaml"
ON_A_CPU = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "save_strategy": "no", "report_to": "none"}


def load_tokenizer(name):
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.chat_template = (HERE / "chat_template.jinja").read_text()
    calls = {"open": "<tool_call>", "close": "</tool_call>", "repeats": True, "content": "json"}
    tokenizer.response_template = {
        "start_anchor": "<|im_start|>assistant\n",
        "defaults": {"role": "assistant"},
        "fields": {
            "tool_calls": {**calls, "transform": {"type": "function", "function": "{content}"}},
            "content": {"close": "<|im_end|>", "content": "text"},
        },
    }
    return tokenizer


def good_runs(out):
    """The task's own solution on eight seeds, as chat messages."""
    for command in (
        ["bench", TASK, "--agent", "reference", "--trials", "8", "--out", out / "results", "--overwrite"],
        ["export", out / "results", "--format", "messages", "--min-reward", "1", "--out", out / "good.jsonl"],
    ):
        subprocess.run([sys.executable, "-m", "soundstage", *command], check=True)
    lines = (out / "good.jsonl").read_text().splitlines()
    return Dataset.from_list([{"messages": json.loads(line)["messages"]} for line in lines])


def warm_up(model, tokenizer, options):
    config = SFTConfig(
        options.out,
        max_steps=options.warm_up_steps,
        per_device_train_batch_size=2,
        learning_rate=1e-4,
        lr_scheduler_type="constant",
        assistant_only_loss=True,
        seed=options.seed,
        **ON_A_CPU,
    )
    SFTTrainer(model, config, train_dataset=good_runs(options.out), processing_class=tokenizer).train()


def held_out_reward(trainer):
    set_seed(trainer.args.seed)  # so that only the weights differ between two evaluations
    trainer.evaluate()
    return trainer.state.log_history[-1]["eval_reward"]


def reinforce(model, tokenizer, options):
    config = GRPOConfig(
        options.out,
        max_steps=options.steps,
        num_generations=8,
        per_device_train_batch_size=8,
        num_generations_eval=4,
        per_device_eval_batch_size=16,
        max_completion_length=128,
        max_tool_calling_iterations=2,
        learning_rate=1e-5,
        logging_steps=1,
        seed=options.seed,
        **ON_A_CPU,
    )
    trainer = GRPOTrainer(
        model,
        reward,
        config,
        train_dataset=dataset(TASK, seeds=48),
        eval_dataset=dataset(TASK, seed=48, seeds=16),
        processing_class=tokenizer,
        environment_factory=environment_factory(tools="api"),
    )
    start = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
    before = held_out_reward(trainer)
    trainer.train()
    after = held_out_reward(trainer)
    trainer.save_model(options.out / "model")
    change = torch.nn.utils.parameters_to_vector(model.parameters()).detach() - start
    return {
        "rewards": [it["reward"] for it in trainer.state.log_history if "reward" in it],
        "held_out_reward": {"before": before, "after": after},
        "weights_changed": float(change.count_nonzero() / len(change)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL, help="a name, or a folder")
    parser.add_argument("--warm-up-steps", type=int, default=6)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=HERE / "results")
    options = parser.parse_args()
    set_seed(options.seed)
    model = AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32)
    tokenizer = load_tokenizer(options.model)
    warm_up(model, tokenizer, options)
    figures = json.dumps(reinforce(model, tokenizer, options))
    (options.out / "figures.json").write_text(figures)
    print(figures)


if __name__ == "__main__":
    main()
