"""A round on a landscape.

The run's `World` holds each living species once, with its totals, and keeps the tallies. Its colonies are in
the `Land`. A `Crew` is one thread's working space for a stretch of patches.

| Function | Who | Does |
|---|---|---|
| `species.open_round` | One thread | Numbers the arrivals |
| `patches.play_patches` | Each crew | Steps 1 to 8, and the dispersers set out |
| `dispersal.route` | One thread | Sorts them by where they end |
| `dispersal.land_dispersers` | Each crew | They join or found colonies |
| `species.add_up_colonies`, `note_deaths` | A thread each | Tell the species of their colonies |
| `species.close_round` | One thread | Buries the extinct and records the round |
"""
