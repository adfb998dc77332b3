function kind = bm_exist(name, type)
  if strcmp(type, 'file') && bm_data_file(name)
    kind = 2;
  else
    kind = exist(bm_path(name), type);
  end
end
