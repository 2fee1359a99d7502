# The set-up of Justin Jarmer's 2022 browser simulator: a few dozen species for 100 rounds.
name: classic
rounds: 100
# As in that simulator, some traits give food from nothing.
energy: free

species:
  initial: 20
  arrivals: 5

watering_hole:
  size: 100

predation:
  # Enough for a hunter to meet nearly every species in so small a community.
  encounters: 100
  # As in the board game, size and defences are absolute. Only an intelligent hunter gets past a defence.
  size_pass: 0
  defence_pass: 0
