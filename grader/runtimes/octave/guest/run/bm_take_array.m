function array = bm_take_array(file, shape)
  % An argument from the host. Its file is in memory, and so is removed.
  stream = fopen(file, 'r');
  array = reshape(fread(stream, prod(shape), 'double'), shape);
  fclose(stream);
  unlink(file);
end
