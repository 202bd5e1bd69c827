"""Episodes in play: who holds each, recording its turns, and how it ends."""
