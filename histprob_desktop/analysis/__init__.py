"""Questions asked of a model: what matters, where two models differ, what a belief or the evidence implies."""
