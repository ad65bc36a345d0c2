"""A model-written landing page of a made-up business."""

PLUMBER = """<!doctype html><html lang="en"><head><title>Halvorne Plumbing | Trusted Plumber in Leeds</title>
<meta name="description" content="Halvorne Plumbing has looked after homes in Leeds since 1998. Call us today!">
<script type="application/ld+json">{"@type": "Product", "name": "Velmorix Kitchen Tap", "mpn": "VX-9921B"}</script>
<script>track("window cleaning")</script></head><body class="has-cookie-bar">
<div id="cookie-notice"><h3>Cookie Control</h3><p>We use cookies for site maintenance.</p></div>
<header><ul><li><a href="/">Home</a><li><a href="/jobs">Apprentice Training</a>
<li><a href="/contact">Contact</a></ul></header>
<main><h1>Your Friendly <span>Local Plumber</span></h1><a class="btn" href="/quote">Book Gutter Cleaning</a>
<h2>Our Services</h2>
<h3>Burst Pipe Repair</h3><p>Frozen pipes, leaking joints, low pressure: we come at once.</p>
<h3>Boiler Installation &amp; Servicing</h3><p>We also handle radiator replacement and power flushing.</p>
<h3>Blocked Drains</h3><p>Drain inspection by camera.</p>
<h3>Professional Leak Detection</h3><p>No floor is lifted without need.</p>
<h3>Showers</h3><p>Electric shower installation in a day.</p>
<h2>Why Choose Us?</h2><h3>Tidy Vans</h3><p>You will hardly know that we came.</p>
<section class="testimonials"><h3>Great Sofa Repair</h3><p>Five stars for the sofa repair.</p></section>
<h2>Call Now For Peace Of Mind</h2></main>
<footer>Halvorne Plumbing, Leeds. Web design by a friend.</footer></body></html>"""
