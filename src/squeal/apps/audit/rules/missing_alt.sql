-- An image has no alt attribute. An empty one is right for decoration.
-- severity: warning
SELECT p.url, image.value AS target, 'no alt on ' || iif(image.value = 'data:', 'an inline image', image.value) AS detail
FROM site_page p, json_each(p.images_without_alt) image
WHERE p.site = :site;
