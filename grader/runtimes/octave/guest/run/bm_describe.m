function text = bm_describe(value)
  if isnumeric(value) && isscalar(value)
    text = ['the number ' num2str(value)];
    return
  end
  kind = class(value);
  if isnumeric(value) && ~isreal(value)
    kind = ['complex ' kind];
  end
  text = sprintf('a %s %s array', sprintf('%dx', size(value))(1:end - 1), kind);
end
