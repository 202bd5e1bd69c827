"""Accounts, teams and tokens: approving them, and deleting them with what they leave."""
