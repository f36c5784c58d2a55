"""The Evidence tab: questions, observations, witnesses and bias."""
