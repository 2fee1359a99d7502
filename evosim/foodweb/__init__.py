"""The food web: individuals that are born and die by chance, in kg, km², years and °C."""
