-- A random sample of a week's articles that mention Kenya, from the GDELT Project's public table in Google BigQuery.
-- Save the result as CSV. It has the columns of example.csv, whose own rows are made up.
SELECT
  DocumentIdentifier AS url,
  SourceCommonName AS source,
  DATE AS publish_date,
  V2Themes AS themes,
  V2Tone AS tone_scores
FROM `gdelt-bq.gdeltv2.gkg_partitioned`
-- BigQuery bills by the bytes it reads, and only this condition limits them.
WHERE _PARTITIONTIME >= TIMESTAMP('2024-03-01') AND _PARTITIONTIME < TIMESTAMP('2024-03-08')
  AND SourceCollectionIdentifier = 1  -- the web; other collections hold citations
  -- KE is a FIPS 10-4 code, not ISO. Only a place's third field is its country: a US state's id is two letters too.
  AND REGEXP_CONTAINS(V2Locations, r'(?:^|;)[0-9]#[^#]*#KE#')
-- A hash of the URL gives an order that is unrelated to date and site, and is the same each time.
ORDER BY FARM_FINGERPRINT(url), publish_date
LIMIT 10000
