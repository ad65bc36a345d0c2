"""The synonymy graph: each keyword's nearest keywords by what they co-occur with."""
