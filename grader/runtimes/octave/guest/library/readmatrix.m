function values = readmatrix(file)
  text = fileread(bm_find_file(file, ''));
  if ~isempty(regexp(text, '[^-+.,\deE\s]|,\s*[,\n]', 'once'))
    bm_unsupported('readmatrix of a file that holds more than numbers');
  end
  values = dlmread(bm_find_file(file, ''));
end
