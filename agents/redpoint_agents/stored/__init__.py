"""Agents that come from files and from other libraries: safetensors, Stable-Baselines3, ONNX."""
