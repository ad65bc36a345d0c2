"""The advertiser's pages, and the work that the server does for them in other processes."""
