"""TRL's own trainer, with a tiny model whose replies are scripted. `make test-training` runs this."""

import json
import runpy

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM
from trl import GRPOConfig, GRPOTrainer

from soundstage.bench.transcripts.sources import of_run
from soundstage.integrations.suites import shared_stage
from soundstage.integrations.trl import dataset, environment_factory, reward
from tests.integrations.episodes import trainer_samples
from tests.support import endings
from tests.support.paths import ROOT

EXAMPLE = runpy.run_path(str(ROOT / "examples/grpo/train.py"))
(DAMAGED,) = (it for it in endings.WITHOUT_A_PROVIDER if it.reward is None)


@pytest.fixture
def tiny():
    """A model and its tokenizer."""
    shape = {"num_hidden_layers": 1, "hidden_size": 18, "head_dim": 2, "intermediate_size": 8}
    model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(EXAMPLE["MODEL"], **shape), dtype=torch.float32)
    return model, EXAMPLE["load_tokenizer"](EXAMPLE["MODEL"])


def test_rewards_become_advantages_and_an_unscored_run_has_none(tmp_path, tiny):
    (model, tokenizer), works = tiny, [endings.POST, "true", DAMAGED.work, "exit 1"]
    calls = [json.dumps({"name": "execute_bash", "arguments": {"code": it}}) for it in works]
    turns = iter([[f"<tool_call>{it}</tool_call>" for it in calls], ["Done"] * 4])

    def generate(input_ids, **options):
        replies = [f"{it}<|im_end|>" for it in next(turns)]
        return torch.cat(
            [input_ids, tokenizer(replies, padding=True, padding_side="right", return_tensors="pt").input_ids], 1
        )

    endings.prepare(DAMAGED, shared_stage(None))
    model.generate, before = generate, model.model.norm.weight.detach().clone()
    group = {"num_generations": 4, "per_device_train_batch_size": 4, "scale_rewards": "none", "learning_rate": 0.01}
    trainer = GRPOTrainer(
        model,
        reward,
        GRPOConfig(tmp_path, max_steps=1, **group, **EXAMPLE["ON_A_CPU"]),
        train_dataset=dataset(endings.write_task(tmp_path / "suite")),
        processing_class=tokenizer,
        environment_factory=environment_factory(),
    )
    trainer.train()
    assert list(trainer._logs["advantages"]) == pytest.approx([2 / 3, -1 / 3, 0, -1 / 3])
    assert not torch.equal(before, model.model.norm.weight) and shared_stage(None).environments() == []
    _, _, call, result, answer = of_run(shared_stage(None).find_run("last"), None).messages
    assert (result["tool_call_id"], answer["content"]) == (call["tool_calls"][0]["id"], "Done")


def test_the_sample_in_the_docs(tmp_path, tiny, monkeypatch):
    for part in tiny:
        part.save_pretrained(tmp_path / "tiny")
    ((_, code),) = trainer_samples("TRL")
    small = {"max_steps": 1, "max_completion_length": 4, **EXAMPLE["ON_A_CPU"]}
    monkeypatch.setattr("trl.GRPOConfig", lambda *given, **options: GRPOConfig(*given, **options | small))
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code.replace("Qwen/Qwen3-4B", str(tmp_path / "tiny")).replace('"office"', '"company"'), names)
    assert names["trainer"].state.log_history[-1]["reward"] == 0
