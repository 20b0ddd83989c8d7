"""What one call of a module was given, and how much it had to do."""

from __future__ import annotations

from typing import Any


def tensors_in(torch: Any, value: object) -> list[Any]:
    if isinstance(value, torch.Tensor):
        return [] if getattr(value, "is_nested", False) else [value]
    if isinstance(value, (tuple, list)):
        return [tensor for item in value for tensor in tensors_in(torch, item)]
    return []


def forward_flops(torch: Any, module: Any, inputs: list[Any], outputs: list[Any]) -> int:
    """Of the products, which are nearly all of a network's arithmetic."""
    nn = torch.nn
    if not inputs or not outputs:
        return 0
    weights = [weight for weight in module.parameters(recurse=False) if weight.dim() > 1]
    tokens = inputs[0].numel() // max(inputs[0].shape[-1], 1) if inputs[0].dim() > 0 else 0
    if isinstance(module, nn.modules.conv._ConvNd):
        points = (inputs if module.transposed else outputs)[0].numel()
        channels = module.in_channels if module.transposed else module.out_channels
        return int(2 * points // channels * sum(weight.numel() for weight in weights))
    if isinstance(module, (nn.Linear, nn.RNNBase, nn.RNNCellBase)):
        return int(2 * tokens * sum(weight.numel() for weight in weights))
    if isinstance(module, nn.MultiheadAttention):
        keys = inputs[min(1, len(inputs) - 1)]
        length = keys.shape[1 if module.batch_first and keys.dim() == 3 else 0]
        key_tokens = keys.numel() // keys.shape[-1]
        return int(4 * module.embed_dim * ((tokens + key_tokens) * module.embed_dim + tokens * length))
    return 0


def describe_call(torch: Any, module: Any, arguments: object, result: object) -> dict[str, object]:
    inputs = tensors_in(torch, arguments)
    outputs = tensors_in(torch, result)
    weights = list(module.parameters(recurse=False))
    flops = forward_flops(torch, module, inputs, outputs)
    # A gradient for the input, and one for the weights, each cost as much as the forward pass.
    gradients = sum(any(tensor.requires_grad for tensor in group) for group in (inputs, weights))
    return {"inputs": [list(tensor.shape) for tensor in inputs],
            "outputs": [list(tensor.shape) for tensor in outputs],
            "flops": flops * (1 + gradients if torch.is_grad_enabled() else 1),
            "bytes": sum(tensor.numel() * tensor.element_size() for tensor in inputs + outputs + weights)}
