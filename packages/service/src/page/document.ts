export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path d="M9.5 2.5h5v6l5.6 9.9a2 2 0 0 1-1.7 3H5.6a2 2 0 0 1-1.7-3l5.6-9.9z" fill="none" stroke="#4a7de0" stroke-width="2" stroke-linejoin="round"/>
<path d="M6.5 14h11l3 5.5-1.5 2H5l-1.5-2z" fill="#4a7de0"/>
</svg>
`;

export const DOCUMENT = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Decant</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="page.css">
<script type="module" src="page.js"></script>
<body>
<header class="masthead">
<span class="brand"><img src="icon.svg" alt="" width="22" height="22">Decant</span>
<nav aria-label="Sections"><a href="#/files">Files</a><a href="#/pipelines">Pipelines</a></nav>
</header>
<p id="alert" class="banner bad" role="alert"></p>
<main tabindex="-1"></main>
<noscript>This page needs JavaScript.</noscript>
</body>
</html>
`;
