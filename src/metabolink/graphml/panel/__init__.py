"""The statistics behind `panel`. They work on arrays of compounds by samples."""
