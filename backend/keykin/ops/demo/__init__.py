"""Made-up data for the demo, generated from model-written text. None of it describes a real business."""
