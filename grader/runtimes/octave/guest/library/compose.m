function texts = compose(format, values)
  if numel(regexp(strrep(format, '%%', ''), '%')) ~= 1
    bm_unsupported('compose with several fields');
  end
  texts = arrayfun(@(value) sprintf(format, value), values, 'UniformOutput', false);
end
