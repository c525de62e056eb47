"""The repository, its trees and checkouts, and which commits are base and stable."""
