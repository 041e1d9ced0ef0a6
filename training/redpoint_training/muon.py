"""The path by which saved Stable-Baselines3 models name `Muon`."""

from redpoint_training.learning.muon import Muon as Muon
