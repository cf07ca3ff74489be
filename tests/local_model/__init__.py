"""The trial on a small real model, whose mistakes nobody scripted. It is no part of CI."""
