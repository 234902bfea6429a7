"""Exports one decoding step of SmolLM2-135M through ExecuTorch, and generates text on tosaref.

pip install executorch torch transformers tosa-tools==2026.5.0 .
python examples/pytorch/generate_text.py smollm2.tosa --prompt "What is a tensor?"

The export takes minutes, so a graph that exists is used again. The keys and values of earlier
tokens are TOSA variables. The model is Hugging Face's, under the Apache licence 2.0.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from transformers import AutoModelForCausalLM, AutoTokenizer

import tosaref

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 128


class DecodingStep(torch.nn.Module):  # type: ignore[misc]
    """The scores of the next token. All that depends on the position is an input."""

    def __init__(self, llama: Any) -> None:
        super().__init__()
        self.llama = llama
        config = llama.config
        self.heads = (config.num_key_value_heads, -1, config.head_dim)
        for number in range(config.num_hidden_layers):
            for kind in ("keys", "values"):
                empty = torch.zeros(config.num_key_value_heads, CONTEXT, config.head_dim)
                self.register_buffer(f"{kind}{number}", empty)

    def remember(self, name: str, row: Any, is_now: Any) -> Any:
        cache = self.get_buffer(name)
        updated = torch.where(is_now, row, cache)
        cache.copy_(updated)
        return updated

    def forward(self, token: Any, cos: Any, sin: Any, is_now: Any, mask: Any) -> Any:
        def rotate(x: Any) -> Any:
            first, second = x.chunk(2, dim=-1)
            return x * cos + torch.cat([-second, first], dim=-1) * sin

        body = self.llama.model
        state = body.embed_tokens(token)[0]
        for number, layer in enumerate(body.layers):
            attention, x = layer.self_attn, layer.input_layernorm(state)
            queries = rotate(attention.q_proj(x).view(self.heads))
            key = rotate(attention.k_proj(x).view(self.heads))
            keys = self.remember(f"keys{number}", key, is_now)
            values = self.remember(f"values{number}", attention.v_proj(x).view(self.heads), is_now)
            shares = (queries @ keys.transpose(1, 2) * attention.scaling + mask).softmax(dim=-1)
            state = state + attention.o_proj((shares @ values).view(1, -1))
            state = state + layer.mlp(layer.post_attention_layernorm(state))
        return self.llama.lm_head(body.norm(state))


def inputs_at(llama: Any, token: int, position: int) -> dict[str, Any]:
    cos, sin = llama.model.rotary_emb(torch.zeros(1), torch.tensor([[position]]))
    places = torch.arange(CONTEXT)
    return {
        "token": torch.tensor([[token]], dtype=torch.int32),
        "cos": cos,
        "sin": sin,
        "is_now": (places == position).view(1, -1, 1),
        "mask": torch.where(places <= position, 0.0, -torch.inf).view(1, 1, -1),
    }


def export(llama: Any) -> bytes:
    partitioner = TOSAPartitioner(TosaCompileSpec("TOSA-1.0+FP"))
    partitioner.delegate_mutable_buffers = True
    program = to_edge_transform_and_lower(
        torch.export.export(DecodingStep(llama).eval(), tuple(inputs_at(llama, 0, 0).values())),
        partitioner=[partitioner],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    ).exported_program()
    return bytes(program.graph_module.lowered_module_0.processed_bytes)


def generate(model: tosaref.Model, llama: Any, prompt: list[int], count: int) -> list[int]:
    tokens, seconds = list(prompt), []
    for position in range(len(prompt) + count - 1):
        tensors = inputs_at(llama, tokens[position], position)
        inputs = {name: x.numpy() for name, x in tensors.items()}
        start = time.perf_counter()
        (scores,) = model.run(inputs)
        seconds.append(time.perf_counter() - start)
        if position + 1 == len(tokens):
            tokens.append(int(scores.argmax()))
    print(f"{1 / np.median(seconds):.1f} tokens a second")
    return tokens


def main() -> None:
    parser = argparse.ArgumentParser(description="Exports a language model, and generates text.")
    parser.add_argument("graph", type=Path, help="where the TOSA graph is kept")
    parser.add_argument("--prompt", default="What is a tensor?")
    parser.add_argument("--tokens", type=int, default=48, help="the most to generate")
    parser.add_argument("--layers", type=int, default=30, help="fewer are quicker, and babble")
    options = parser.parse_args()

    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    llama = AutoModelForCausalLM.from_pretrained(
        NAME, dtype=torch.float32, num_hidden_layers=options.layers
    )
    chat = [{"role": "user", "content": options.prompt}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
    known = prompt["input_ids"][0].tolist()
    if len(known) + options.tokens > CONTEXT:
        parser.error(f"the prompt's {len(known)} tokens and --tokens are more than {CONTEXT}")
    expected = llama.generate(**prompt, max_new_tokens=options.tokens, do_sample=False)[0].tolist()

    if not options.graph.exists():
        options.graph.write_bytes(export(llama))
    found = generate(tosaref.Model(options.graph), llama, known, len(expected) - len(known))
    print(tokenizer.decode(found[len(known) :], skip_special_tokens=True))
    if found != expected:
        raise SystemExit(f"But transformers gives: {tokenizer.decode(expected[len(known) :])}")
    print(f"All {len(found) - len(known)} tokens are those of transformers.")


if __name__ == "__main__":
    main()
