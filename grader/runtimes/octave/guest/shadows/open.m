function contents = open(file)
  file = bm_plain(file){1};
  if ~isempty(regexpi(file, '\.mat$', 'once'))
    contents = load(file);
  end
end
