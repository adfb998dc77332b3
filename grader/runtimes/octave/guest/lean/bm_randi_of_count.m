function r = bm_randi_of_count(count)
  % randi(numel(x)) and its kin, where the argument is a whole number for certain.
  if count
    r = ceil(count * rand);
  else
    r = randi(count);
  end
end
