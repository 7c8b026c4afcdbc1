"""The Ehrenfeucht-Fraïssé game, and the sentence that a win for Spoiler spells out."""
