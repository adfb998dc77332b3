function result = bm_each_text(operation, text, is_uniform)
  if ischar(text)
    result = operation(text);
  else
    result = cellfun(operation, text, 'UniformOutput', is_uniform);
  end
end
