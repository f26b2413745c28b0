"""The right readings of real files, by an independent reader: series, values, first and last year, and sum."""

CENSUSES = {
    "../data/av06/TV01002_v17_AV06.csv": (900, 5355, 1978, 2017, 133_719.8),
    "../data/harvard/HARVARD_census_102020.csv": (608, 1767, 1962, 2011, 30_297.148),
    "census/MacLeish_MC-01.xlsx": (163, 919, 2010, 2015, 14_281.7),
    "census/luquillo_vft_4quad.csv": (240, 269, 2006, 2016, 2111.84),
    "census/fia_RI_TREE_county3.csv": (672, 1619, 2004, 2018, 34_577.02),
    "census/brazil_dados_exemplo.csv": (85, 161, 2008, 2012, 2240.464),
}
RINGS = {
    "rings/LF_ACRU_original.rwl": (95, 9062, 1861, 2014, 7914.747),
    "rings/seh_acsa05.rwl": (7, 722, 1891, 2018, 630.758),
    "rings/wa082.rwl": (23, 4536, 1698, 1983, 4284.42),
    "rings/wa082.csv": (23, 4537, 1698, 1983, 4284.42),
    "rings/wa082-rwl-noaa.txt": (23, 4537, 1698, 1983, 4284.42),
    "rings/nm580.rwl": (119, 35_005, -136, 2004, 19_107.552),
    "rings/viet001.rwl": (82, 33_511, 1030, 2008, 24_934.472),
}
