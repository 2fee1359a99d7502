# The set-up of Justin Jarmer's 2022 browser simulator: a few dozen species for 100 rounds.
name: classic
rounds: 100
# As in the source, some traits give food from nothing.
energy: free

species:
  initial: 20
  arrivals: 5

watering_hole:
  size: 100

predation:
  # Enough to meet nearly every species in so small a ring.
  encounters: 100
  # As on the board, size and defences are absolute. Only an intelligent hunter gets past a defence.
  size_pass: 0
  defence_pass: 0
