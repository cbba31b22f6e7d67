"""Block Kit as models. They only check: a message keeps its blocks as they were sent."""
