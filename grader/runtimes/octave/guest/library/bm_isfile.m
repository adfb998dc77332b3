function yes = bm_isfile(name)
  yes = (ischar(name) && bm_data_file(name)) || isfile(name);
end
